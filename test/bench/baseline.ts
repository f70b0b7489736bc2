// The minimum that any function loads to call AWS: Node's modules for TLS and request signing.
import crypto from "node:crypto";
import https from "node:https";

export const modules = [crypto, https];
