const TICK_MILLISECONDS = 100;

/**
 * Gives up on a server after about this long, unless the function that it returns is called first. It counts ticks, so
 * a while in which this process was held up counts as one. A plain timer would then fire before the answer was read.
 */
export function giveUpAfter(milliseconds: number, giveUp: () => void): () => void {
  let left = milliseconds;
  const timer = setInterval(() => {
    left -= TICK_MILLISECONDS;
    if (left > 0) return;
    clearInterval(timer);
    giveUp();
  }, TICK_MILLISECONDS);
  return () => clearInterval(timer);
}
