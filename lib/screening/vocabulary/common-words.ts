/** Articles and conjunctions, which are often omitted from a name. */
export const FILLER_WORDS = `
  the of and for in de del des du da do dos di la le les los las el al ul der die das fur
  van von y e bin ibn bint no nr mr mrs dr`;

/** Words that can be added to or dropped from a name without changing which company it identifies. */
export const PADDING_WORDS = `group holding international enterprise`;

/** Words that many company names share. They must match, but a match is weak evidence. */
export const TRADE_WORDS = `
  academy acquisition advanced agency air airlines airways america american asset associates
  association automotive aviation banco bank banking banque brothers building bureau business
  capital cargo center central chemical chemicals commerce commercial communications construction
  consulting council credit data department design development digital electric electronic
  electronics energy engineering equipment establishment exchange export factory federal finance
  financial food foods foundation fund gas general global government health import industrial
  industries institute insurance investment laboratories lines logistics machinery management
  manufacturing marine maritime marketing media medical metal metals mining ministry motor motors
  national network networks office oil organization partners petroleum pharma pharmaceuticals plant
  power production products properties research resources securities security services shipping
  software solutions state steel supplies supply systems technical technology trade trading
  transport travel trust union united university ventures works`;

/** Place names other than countries. Country names come from `Intl.DisplayNames`. */
export const REGIONS = `
  north south east west northern southern eastern western africa america asia europe
  uk us usa uae eu`;
