const LOOPBACK_HOSTNAME = /^(localhost|127(\.\d+){3})$/;

/** Whether credentials may be sent to the URL: it is https or loopback, and embeds none itself. */
export const isSafeUrl = ({ protocol, hostname, username, password }: URL): boolean =>
  !username &&
  !password &&
  (protocol === "https:" || (protocol === "http:" && LOOPBACK_HOSTNAME.test(hostname)));
