import { describe, expect, test } from "@jest/globals";
import * as fc from "fast-check";
import { createScreener } from "../../../lib/screening/screener.ts";

const createParty = (name, overrides = {}) => ({
  list: "own",
  id: "1",
  names: [name],
  ...overrides,
});
const screenAgainst = (listedName, name, overrides) =>
  createScreener([createParty(listedName, overrides)])(name);

describe("a match", () => {
  test.each([
    ["case and punctuation", "Elmshadow Maritime, Ltd.", "ELMSHADOW MARITIME LTD"],
    ["an omitted legal form", "Elmshadow Maritime Trading FZE", "Elmshadow Maritime Trading"],
    ["a form spelled out", "Kiefernhof GmbH", "Kiefernhof Gesellschaft mit beschränkter Haftung"],
    ["a form translated", "Obshchestvo s ogranichennoi otvetstvennostyu Veresk", "Veresk LLC"],
    ["a form in dots", "Brzozka Sp. z o.o.", "Brzozka spolka z ograniczona odpowiedzialnoscia"],
    ["a form in parts", "Encino Azul, S.A. de C.V.", "Encino Azul SA"],
    ["a form misspelt", "Larchmere Ltd", "Larchmere Limted"],
    ["a Chinese form", "青松远航有限公司", "青松远航"],
    ["word order", "Bank Orlovets", "Orlovets Bank"],
    ["spacing", "Thornfield Sea Freight", "Thorn Field Seafreight"],
    ["an article joined on", "Al Zaytun Trading", "Alzaytun Trading"],
    ["accents", "Société Hêtre-Doré", "Societe Hetre Dore"],
    ["Cyrillic", "ООО «Вереск Экспорт»", "Veresk Eksport LLC"],
    ["initials", "K.R.V. Metals", "KRV Metals"],
    ["abbreviations", "Rowan Brothers International Manufacturing", "Rowan Bros. Int'l Mfg."],
    ["an ampersand", "Yew & Holly Co", "The Yew and Holly Company"],
    ["a number in words", "Twenty-First Osier Fund II", "21st Osier Fund 2"],
    ["an acronym in brackets", "Quince Air Lines (QAL)", "Quince Air Lines"],
    ["invisible characters", "Larchmere Ltd", "Larch\u200Bmere\u00A0Ltd™"],
    ["a surname first", "VERESKOV, Anton", "Anton Vereskov"],
  ])("is found across %s", (_, listedName, name) => {
    expect(screenAgainst(listedName, name)).toMatchObject({
      result: "match",
      hits: [{ score: 1 }],
    });
  });
});

describe("a possible hit", () => {
  test.each([
    ["Larchmere Shipping", "Larchmare Shipping", '"larchmare" is spelt like "larchmere"'],
    ["Larchmere Shipping", "Lrachmere Shipping", '"lrachmere" is spelt like "larchmere"'],
    ["Osier Ltd", "Oiser Ltd", '"oiser" is spelt like "osier"'],
    ["Grünmüller AG", "Gruenmueller AG", '"gruenmueller" is spelt like "grunmuller"'],
    ["Хвойный Щит", "Hvoinyi Schit", '"schit" is spelt like "shchit"'],
    ["Larchmere Ltd", "Larchmere AG", 'the legal form is "ag", not "ltd"'],
    ["Larchmere Group", "Larchmere", 'only one name has "group"'],
    ["Larchmere Chemicals", "Larchmere Chem", '"chem" may stand for "chemicals"'],
    ["Quince River Mining Larchmere", "QRM Larchmere", '"qrm" may stand for "quince river mining"'],
    ["Quince River Mining", "QRM", "initials"],
    ["Larchmere Petroleum Ltd", "Larchmere", "adds only a trade or a place"],
    ["Larchmere Ltd", "Sorrel Foods trading as Larchmere", "one of several names"],
    ["Larchmere Ltd", "Larchmere, Ltd. (Dubai branch)", "more follows the legal form"],
    ["VERESKOV, Anton Ilyich", "Anton Vereskov", 'only one name has "ilyich"'],
    ["VERESKOV, Anton Ilyich", "A. Vereskov", 'only one name has "anton ilyich"'],
    ["AL-ZAYTUNI, Muhammad Yusuf", "Mohammed Yousef Zaitouni", "is spelt like"],
  ])("on %s for %s includes the reason", (listedName, name, expectedReason) => {
    const { result, hits } = screenAgainst(listedName, name);
    expect(result).toBe("possible");
    expect(hits[0].why).toContain(expectedReason);
  });
});

describe("two different parties are distinguished", () => {
  test.each([
    ["a number", "Osier Shipping 12 Ltd", "Osier Shipping 13 Ltd"],
    ["a Roman number", "Osier Partners VII L.P.", "Osier Partners VIII L.P."],
    ["an extra number", "Osier Partners L.P.", "Osier Partners I L.P."],
    ["a number, with no form", "Osier Thornfield", "Osier Thornfield II"],
    ["a number in words", "Sixth Osier Trust", "Sixty Osier Trust"],
    ["a letter", "Osier Fund A Ltd", "Osier Fund B Ltd"],
    ["an extra letter", "Osier Fund LP", "Osier Fund B LP"],
    ["a place", "Larchmere (Ireland) Ltd", "Larchmere (Iceland) Ltd"],
    ["a place name one edit away", "Larchmere Bank of Iran", "Larchmere Bank of Iraq"],
    ["a place after the form", "Larchmere Ltd (Ireland)", "Larchmere Ltd (Iceland)"],
    ["an extra place name", "Larchmere S.A.", "Larchmere Chile S.A."],
    ["a word", "Larchmere Oil Company", "Larchmere Gas Company"],
    ["an extra word", "Larchmere Shipping Ltd", "Larchmere Osier Shipping Ltd"],
    ["a trade", "Larchmere Import Ltd", "Larchmere Export Ltd"],
    ["initials", "KRV Trading", "KRW Trading Ltd"],
    ["initials that look like forms", "AG Osier Ltd", "SA Osier Inc"],
    ["a name that looks like a form", "SAS Group", "AB Group"],
    ["all but common words", "Larchmere Trading Company", "Trading Company"],
    ["being a non-profit", "Larchmere e.V.", "Larchmere GmbH"],
    ["a given name", "VERESKOV, Anton", "Boris Vereskov"],
    ["an initial", "VERESKOV, Anton", "B. Vereskov"],
  ])("by %s", (_, listedName, name) => {
    expect(screenAgainst(listedName, name)).toEqual({ result: "clear", hits: [] });
    expect(screenAgainst(name, listedName).result).toBe("clear");
  });
});

test("a weak alias requires the same words, and is at most a possible hit", () => {
  const weakAliasFields = { weakNames: ["The Gardener"] };
  expect(screenAgainst("Anton Vereskov", "Gardener", weakAliasFields).result).toBe("possible");
  expect(screenAgainst("Anton Vereskov", "Gardenor", weakAliasFields).result).toBe("clear");
});

test("a company does not match a vessel with the same name", () => {
  expect(screenAgainst("OSIER", "Osier", { kind: "vessel" }).result).toBe("match");
  expect(screenAgainst("OSIER", "Osier Inc", { kind: "vessel" }).result).toBe("clear");
});

test("a name may omit a word of a listed person, but not of a listed company", () => {
  const [listedName, name] = ["Rowan Osier Thornfield", "Rowan Thornfield"];
  expect(screenAgainst(listedName, name, { kind: "person" }).result).toBe("possible");
  expect(screenAgainst(listedName, name, { kind: "company" }).result).toBe("clear");
});

test("hits are sorted by score, one per party, with the best-matching name", () => {
  const { hits } = createScreener([
    { list: "a", id: "1", names: ["Larchmare Shipping"] },
    { list: "b", id: "1", names: ["Osier Lines", "Larchmeer Shipping", "Larchmere Shipping"] },
  ])("Larchmere Shipping");
  expect(hits).toMatchObject([
    { list: "b", name: "Larchmere Shipping", why: "the same name; an alias of Osier Lines" },
    { list: "a", name: "Larchmare Shipping" },
  ]);
});

test("a name over 1000 characters is rejected, not cleared", () => {
  expect(() => screenAgainst("Osier Ltd", "Osier ".repeat(200))).toThrow("over 1000 characters");
});

describe("for any name", () => {
  const propertyOptions = { seed: 1, numRuns: 300 };
  const wordArbitrary = fc.stringMatching(/^[a-z]{6,10}$/);

  test("the name itself is a match", async () => {
    const edgeCaseWordArbitrary = fc.constantFrom(
      "the",
      "AG",
      "Ltd",
      "group",
      "&",
      "II",
      "a",
      "7",
      "(UK)",
      "Ж",
    );
    const nameArbitrary = fc.oneof(
      fc.string({ unit: "grapheme", minLength: 1 }).filter((name) => /[\p{L}\p{N}]/u.test(name)),
      fc
        .array(fc.oneof(wordArbitrary, edgeCaseWordArbitrary), { minLength: 1, maxLength: 30 })
        .map((words) => words.join(" ")),
    );
    await fc.assert(
      fc.property(nameArbitrary, (name) => screenAgainst(name, name).result === "match"),
      propertyOptions,
    );
  });

  test("a party's hit does not depend on the other listed parties", async () => {
    const nameArbitrary = fc
      .array(wordArbitrary, { minLength: 1, maxLength: 3 })
      .map((words) => words.join(" "));
    await fc.assert(
      fc.property(nameArbitrary, fc.array(nameArbitrary), (listedName, otherNames) => {
        const misspeltName = listedName.slice(0, -1);
        const parties = [
          createParty(listedName),
          ...otherNames.map((otherName) => createParty(otherName, { id: "other" })),
        ];
        const partyHits = createScreener(parties)(misspeltName).hits.filter(({ id }) => id === "1");
        expect(partyHits).toHaveLength(1);
        expect(partyHits).toEqual(screenAgainst(listedName, misspeltName).hits);
      }),
      propertyOptions,
    );
  });
});
