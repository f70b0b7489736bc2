// A fake server on loopback for the sanctions authorities and the ECB.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll } from "@jest/globals";

const OFAC_NULL_FIELDS = Array(8).fill("-0- ").join(",");

export const generatePartyNames = (count: number) =>
  Array.from({ length: count }, (_, index) => `Osier Fund ${index + 1}`);

export const buildOfacFiles = (names: string[]) => ({
  "SDN.CSV": `${names.map((name, id) => `${id},"${name}",-0- ,"DEMO",${OFAC_NULL_FIELDS}\r\n`).join("")}\u001A`,
  "ALT.CSV": `0,1,"aka","LARCH LINES",-0- \r\n\u001A`,
});

export const buildUnFiles = (names: string[]) => ({
  "un.xml": `<CONSOLIDATED_LIST><ENTITIES>${names
    .map(
      (name, id) =>
        `<ENTITY><FIRST_NAME>${name}</FIRST_NAME><REFERENCE_NUMBER>${id}</REFERENCE_NUMBER></ENTITY>`,
    )
    .join("")}</ENTITIES></CONSOLIDATED_LIST>`,
});

export const buildEcbFiles = (day: string, usdRate = "1.25") => ({
  "ecb.xml": `<?xml version="1.0" encoding="UTF-8"?>
<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01">
  <Cube><Cube time='${day}'>
    <Cube currency='USD' rate='${usdRate}'/><Cube currency='GBP' rate='0.86665'/>
    <Cube currency='IDR' rate='20737.51'/>
  </Cube></Cube>
</gesmes:Envelope>`,
});

export type ServedFiles = Record<string, string | ((response: ServerResponse) => void)>;

/** Serves `files` during the enclosing file's tests. Any other path returns 503. */
export function usePublisher(files: ServedFiles = {}) {
  const publisher = { url: "", files, requestedPaths: [] as string[] };
  const server = createServer(({ url = "" }, response) => {
    publisher.requestedPaths.push(url.slice(1));
    const file = publisher.files[url.slice(1)];
    if (typeof file === "function") file(response);
    else response.writeHead(file === undefined ? 503 : 200).end(file);
  });
  beforeAll(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    publisher.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });
  afterAll(() => server.close().closeAllConnections());
  return publisher;
}
