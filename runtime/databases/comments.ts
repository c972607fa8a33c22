/** Where a block comment that began just before `start` ends. One that is never closed takes the rest. */
export function endOfComment(text: string, start: number, nests: boolean): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  for (let depth = 1; depth > 0; ) {
    const mark = marks.exec(text);
    if (mark === null) return text.length;
    depth += mark[0] === "*/" ? -1 : Number(nests);
  }
  return marks.lastIndex;
}
