/** Each line holds the cardinal and ordinal words for one number, starting at zero. */
export const ZERO_TO_NINETEEN = `
  zero
  one first
  two second
  three third
  four fourth
  five fifth
  six sixth
  seven seventh
  eight eighth
  nine ninth
  ten tenth
  eleven eleventh
  twelve twelfth
  thirteen thirteenth
  fourteen fourteenth
  fifteen fifteenth
  sixteen sixteenth
  seventeen seventeenth
  eighteen eighteenth
  nineteen nineteenth`;

/** The multiples of ten, starting at twenty. */
export const TENS = "twenty thirty forty fifty sixty seventy eighty ninety";
