// Word lists for catalogue matching: units, product traits, alternative spellings and stop words.
const splitWords = (words: string): string[] => words.trim().split(/\s+/);

/** Maps each unit's space-separated spellings to its size in the base unit of its dimension. */
const UNIT_SIZES_BY_DIMENSION: Record<string, Record<string, number>> = {
  length: {
    nm: 1e-6,
    "um μm micron": 0.001,
    "mm millimetre millimeter": 1,
    "cm centimetre centimeter": 10,
    "m metre meter mtr": 1000,
    'in inch inches "': 25.4,
    "ft foot feet '": 304.8,
    "yd yard": 914.4,
  },
  volume: {
    "ul μl": 0.001,
    "ml cc": 1,
    cl: 10,
    "l ltr litre liter": 1000,
    "gal gallon": 3785,
    cuft: 28_317,
  },
  mass: { "ug μg": 0.001, mg: 1, "g gram": 1000, "kg kilo": 1e6, "oz ounce": 28_350, lb: 453_592 },
  data: { kb: 1, mb: 1000, "gb gig": 1e6, tb: 1e9 },
  speed: { mbps: 1, gbps: 1000 },
  frequency: { hz: 1, khz: 1000, mhz: 1e6, ghz: 1e9 },
  power: { mw: 1, "w watt": 1000, kw: 1e6 },
  apparentPower: { va: 1, kva: 1000 },
  voltage: { mv: 1, "v volt vdc vac": 1000, kv: 1e6 },
  current: { ma: 1, "a amp": 1000 },
  charge: { mah: 1, ah: 1000 },
  capacitance: { pf: 1, nf: 1000, "uf μf": 1e6 },
  resistance: { "ohm ω": 1, "kohm kω": 1000 },
  pressure: { psi: 1, bar: 14.5 },
  duration: { month: 1, "year yr": 12 },
  count: { "pack pk pc piece count ct sheet": 1 },
  seats: { "user seat device": 1 },
  channels: { "channel ch": 1 },
  pixels: { "mp megapixel": 1 },
  share: { "% percent": 1 },
  ...Object.fromEntries(
    splitWords("sqft gsm rpm dpi awg port pin core pole way ply drawer p k").map((unit) => [
      unit,
      { [unit]: 1 },
    ]),
  ),
};

export const UNITS: ReadonlyMap<string, { dimension: string; size: number }> = new Map(
  Object.entries(UNIT_SIZES_BY_DIMENSION).flatMap(([dimension, units]) =>
    Object.entries(units).flatMap(([spellings, size]) =>
      splitWords(spellings).map((spelling) => [spelling, { dimension, size }] as const),
    ),
  ),
);

const TRAIT_WORDS = {
  colour: `black white grey silver gold red pink orange yellow green blue navy cyan magenta purple
    violet brown beige clear`,
  material: "stainless zinc brass copper aluminium nylon latex nitrile vinyl leather oak walnut",
  size: "xs small medium large xl xxl",
  side: "left right",
  /** Words that distinguish a product from another in the same range. */
  edition: "pro plus max mini lite ultra super ii iii iv",
  /** Words for the same product sold under different conditions. */
  condition: "academic upgrade renewal refurbished remanufactured used",
  /** Items that are bought for a product, and so are often named after it. */
  accessory: `case cover sleeve bag skin protector stand mount bracket holder arm dock cable cord
    adapter charger battery toner ink cartridge drum ribbon filter refill lamp bulb blade lid strap
    remote warranty repair calibration installation rental training`,
};

export type Trait = keyof typeof TRAIT_WORDS;

export const TRAITS: ReadonlyMap<string, Trait> = new Map(
  Object.entries(TRAIT_WORDS).flatMap(([trait, words]) =>
    splitWords(words).map((word) => [word, trait as Trait] as const),
  ),
);

/** Maps alternative spellings and trade abbreviations to the canonical word. */
export const CANONICAL_SPELLINGS: ReadonlyMap<string, string> = new Map(
  splitWords(`gray=grey blk=black wht=white grn=green slv=silver color=colour fiber=fibre
    license=licence aluminum=aluminium adaptor=adapter disk=disc television=tv telephone=phone
    professional=pro sml=small med=medium lrg=large refurb=refurbished mice=mouse knives=knife shelves=shelf`).map(
    (pair) => pair.split("=") as [string, string],
  ),
);

export const STOP_WORDS: ReadonlySet<string> = new Set(
  splitWords("an the and or of in on to by at new some size sized finish series model"),
);

/** The text after one of these words names what the product fits, not the product. */
export const COMPATIBILITY_WORDS: ReadonlySet<string> = new Set(splitWords("for fit replace"));

/** The text after one of these words names what is included with the product. */
export const INCLUSION_WORDS: ReadonlySet<string> = new Set(
  splitWords("with including include incl"),
);

export const SIZE_ABBREVIATIONS: ReadonlyMap<string, string> = new Map(
  Object.entries({ s: "small", m: "medium", l: "large" }),
);
