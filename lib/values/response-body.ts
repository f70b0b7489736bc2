/** Reads a response's `body`. Throws `createSizeError()` as soon as it exceeds `maxBytes`. */
export async function readBodyWithLimit(
  maxBytes: number,
  body: AsyncIterable<Uint8Array>,
  createSizeError = (): Error => new Error(`It is over ${maxBytes} bytes.`),
): Promise<Buffer<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of body) {
    byteCount += chunk.length;
    if (byteCount > maxBytes) throw createSizeError();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
