// AWS list prices in us-east-1, in dollars per unit, without the free tier.
const PRICES = {
  "Step Functions transitions": 0.025 / 1000,
  "Lambda requests": 0.2 / 1e6,
  "Lambda GB-seconds": 0.0000133334,
  "DynamoDB write units": 0.625 / 1e6,
  "DynamoDB read units": 0.125 / 1e6,
  // The price for a 2,048-bit RSA key. Signing with any other key type costs five times as much.
  "KMS requests": 0.03 / 10_000,
  "SQS requests": 0.4 / 1e6,
  "SES mails": 0.1 / 1000,
  "S3 writes": 0.005 / 1000,
  "S3 reads": 0.0004 / 1000,
  "API Gateway requests": 1 / 1e6,
  "EventBridge events": 1 / 1e6,
  "Secrets Manager requests": 0.05 / 10_000,
  "Log megabytes": 0.5 / 1024,
  // The remaining prices are per month.
  "KMS keys": 1,
  Secrets: 0.4,
  "Metrics in alarms": 0.1,
  "Composite alarms": 0.5,
  Dashboards: 3,
  "Custom metrics": 0.3,
};

export type Usage = Partial<Record<keyof typeof PRICES, number>>;

export const scaleUsage = (usage: Usage, factor: number): Usage =>
  Object.fromEntries(Object.entries(usage).map(([item, count]) => [item, count * factor]));

export function sumUsage(...usages: Usage[]): Usage {
  const total: Usage = {};
  for (const [item, count] of usages.flatMap(Object.entries))
    total[item] = (total[item] ?? 0) + count;
  return total;
}

/** Returns the cost of each item with non-zero usage, most expensive first. */
export const computeBill = (usage: Usage) =>
  Object.entries(usage)
    .filter(([, count]) => count > 0)
    .map(([item, count]) => ({ item, count, dollars: count * PRICES[item] }))
    .toSorted((a, b) => b.dollars - a.dollars);
