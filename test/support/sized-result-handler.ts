/** A Lambda handler whose JSON result is exactly `bytes` long. */
export const handler = async ({ bytes = 2 }) => "x".repeat(bytes - 2);
