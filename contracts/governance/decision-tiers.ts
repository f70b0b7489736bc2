// How a decision is made when models disagree. No tier ever approves an order.

interface Panel {
  /** The number of votes that are requested. */
  seats: number;
  /** The minimum share of `seats` that a vote needs to win. A vote that times out counts against. */
  quorum: number;
}

export const DECISION_TIERS = {
  routine: { seats: 3, quorum: 0.51, matter: "which catalogue item to suggest first" },
  tactical: { rounds: 3, matter: "the contrarian's objection" },
  critical: {
    seats: 3,
    quorum: 0.66,
    matter: "whether to advise that a possible sanctions hit is a namesake",
  },
  emergency: { role: "owner", matter: "stopping the system, an agent or an edge" },
} as const;

/** Returns the vote that reaches `panel.quorum`, if any does. */
export function findWinningVote<Vote>(
  votes: readonly (Vote | undefined)[],
  panel: Panel,
): Vote | undefined {
  const countVotes = (vote: Vote): number => votes.filter((otherVote) => otherVote === vote).length;
  return votes.find((vote) => vote !== undefined && countVotes(vote) / panel.seats >= panel.quorum);
}
