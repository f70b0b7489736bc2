import { MINOR_UNITS } from "../../../contracts/values.ts";

/** The currencies that use each sign. The first is the international default, if any. */
const CURRENCIES_BY_SIGN = new Map<string, (string | undefined)[]>(
  Object.entries({
    "€": ["EUR"],
    EURO: ["EUR"],
    EUROS: ["EUR"],
    "£": ["GBP", "EGP", "GIP"],
    $: ["USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "CLP", "COP", "UYU"],
    "¥": [undefined, "JPY", "CNY"],
    KR: [undefined, "SEK", "NOK", "DKK", "ISK"],
    US$: ["USD"],
    C$: ["CAD"],
    CA$: ["CAD"],
    A$: ["AUD"],
    AU$: ["AUD"],
    NZ$: ["NZD"],
    S$: ["SGD"],
    HK$: ["HKD"],
    MX$: ["MXN"],
    R$: ["BRL"],
    "JP¥": ["JPY"],
    円: ["JPY"],
    "CN¥": ["CNY"],
    RMB: ["CNY"],
    FR: ["CHF"],
    ZŁ: ["PLN"],
    KČ: ["CZK"],
    "₹": ["INR"],
    "₩": ["KRW"],
    "₺": ["TRY"],
    "₪": ["ILS"],
    "₴": ["UAH"],
    "₽": ["RUB"],
    "₦": ["NGN"],
    "₱": ["PHP"],
    "₫": ["VND"],
    "฿": ["THB"],
  }),
);

function listCurrenciesForSign(sign: string): (string | undefined)[] {
  const key = sign.toUpperCase().replace(/\.$/, "");
  return MINOR_UNITS.has(key) ? [key] : (CURRENCIES_BY_SIGN.get(key) ?? []);
}

/** Whether `text` is a currency sign or code, such as `€`, `US$`, `kr.` or `CHF`. */
export const isCurrencySign = (text: string): boolean => listCurrenciesForSign(text).length > 0;

export const isSignForCurrency = (sign: string, currency: string): boolean =>
  listCurrenciesForSign(sign).includes(currency);

/** Returns the first currency in `preferred` that uses `sign`, or else the sign's default. */
export const resolveCurrencySign = (
  sign: string,
  preferred: readonly (string | undefined)[] = [],
): string | undefined =>
  preferred.find((currency) => currency && isSignForCurrency(sign, currency)) ??
  listCurrenciesForSign(sign)[0];

/** Returns the currency that a shared `sign` denotes in `locale`: `$` is CAD in en-CA. */
export function findLocaleCurrency(sign: string, locale: string | undefined): string | undefined {
  const currencies = listCurrenciesForSign(sign);
  if (!locale || currencies.length < 2) return undefined;
  return currencies.find((currency) => {
    if (!currency) return false;
    const parts = new Intl.NumberFormat(locale, { style: "currency", currency }).formatToParts(0);
    const localeSign = parts.find(({ type }) => type === "currency")?.value ?? "";
    return listCurrenciesForSign(localeSign.normalize("NFKC")) === currencies;
  });
}
