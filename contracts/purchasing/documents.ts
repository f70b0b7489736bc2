// Constants that the CDK stack shares with the code that generates documents.

/** Font files, by package path. A Lambda bundle that uses them includes them and their licences. */
export const FONTS = {
  regular: "dejavu-fonts-ttf/ttf/DejaVuSansCondensed.ttf",
  bold: "dejavu-fonts-ttf/ttf/DejaVuSansCondensed-Bold.ttf",
  /** Plain, but it has Chinese, Japanese, Korean and most other scripts in 3 MB. */
  fallback: "@fontsource/unifontex/files/unifontex-latin-400-normal.woff",
};
export const FONT_LICENCES = ["dejavu-fonts-ttf/LICENSE", "@fontsource/unifontex/LICENSE"];

/** The file download routes under /v1, by operation id. A dedicated function serves them. */
export const DOWNLOAD_ROUTES = {
  getOrderPdf: {
    path: "/orders/:number/pdf",
    summary: "Download an order as a PDF",
    type: "application/pdf",
  },
  getOrderUbl: {
    path: "/orders/:number/ubl",
    summary: "Download an order as UBL 2.1",
    type: "application/xml",
  },
  exportOrderLines: {
    path: "/orders.csv",
    summary: "Export order lines as CSV",
    type: "text/csv",
    query: {
      columns: "Columns in order, each with a heading if wanted: `number:PO No,sku,net`.",
      from: "Only orders placed on or after this day.",
      until: "Only orders placed on or before this day.",
      costCentre: "Only lines of this cost centre.",
      status: "Any of placed, closed and cancelled, with commas. `placed` is what is still open.",
      next: "From the `Link` header of the file before.",
    },
  },
} as const;

/** Converts `path` to the form that OpenAPI and API Gateway use: `/a/:id` becomes `/v1/a/{id}`. */
export const toPathTemplate = (path: string): string => `/v1${path.replaceAll(/:(\w+)/g, "{$1}")}`;

export interface DownloadFile {
  name: string;
  type: string;
  bytes: Uint8Array<ArrayBuffer>;
}
