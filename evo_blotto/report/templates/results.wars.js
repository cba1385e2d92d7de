// A war between two entries, which are given by their places in the table.
// Its outcome is 1 if the first one wins, -1 if it loses, and 0 for a tie. Its scores may be unknown.

function fought(ours, theirs) {
  let ourScore = 0;
  let theirScore = 0;
  let run = 0; // Our wins in a row, or below 0 the enemy's.
  for (const [battle, strength] of contest.strengths.entries()) {
    if (contest.firstTo && Math.max(ourScore, theirScore) >= contest.firstTo) break;
    if (Math.abs(run) !== contest.inARow) {
      const winner = Math.sign(strength[ours] - strength[theirs]);
      run = winner === Math.sign(run) ? run + winner : winner;
    }
    const [forAWin, forATie] = contest.prizes[battle];
    if (run >= 0) ourScore += run > 0 ? forAWin : forATie;
    if (run <= 0) theirScore += run < 0 ? forAWin : forATie;
  }
  const isDecided = Math.max(ourScore, theirScore) > contest.toExceed;
  const outcome = isDecided ? Math.sign(ourScore - theirScore) : 0;
  return { outcome, scores: [ourScore * contest.unit, theirScore * contest.unit] };
}

function storedOutcome(ours, theirs) {
  if (ours < theirs) return -storedOutcome(theirs, ours);
  const bytes = atob(contest.outcomes[ours]);
  const bit = (place) => (bytes.charCodeAt(place >> 3) >> (7 - (place % 8))) & 1;
  return bit(theirs) - bit(ours + theirs);
}

const scorePlaces = contest.scores && atob(contest.scores.places);

function storedScore(ours, theirs) {
  const { values, size } = contest.scores;
  const start = (ours * contest.entries.length + theirs) * size;
  let place = 0;
  for (let byte = start; byte < start + size; byte++) place = 256 * place + scorePlaces.charCodeAt(byte);
  return values[place];
}

function war(ours, theirs) {
  if (!contest.outcomes) return fought(ours, theirs);
  const scores = contest.scores && [storedScore(ours, theirs), storedScore(theirs, ours)];
  return { outcome: storedOutcome(ours, theirs), scores };
}
