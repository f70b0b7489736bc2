// A secret is named after the `host` that receives it, so no workspace can redirect it to another.
export const getErpSecretName = (host: string): string => `erp/${host}`;
export const getModelSecretName = (host: string): string => `models/${host}`;
export const getRegistrySecretName = (host: string): string => `registries/${host}`;
export const getSupplierSecretName = (host: string): string => `suppliers/${host}`;
