/** How many rows a card's text will take, from the usual widths of its fonts' letters. */

const EAST_ASIAN = /[\u2e80-\ud7ff\uff00-\uff60]/;
/** In pixels: Inter at 13, and JetBrains Mono at 12. */
const LETTER_WIDTHS: [RegExp, number][] = [
  [EAST_ASIAN, 13],
  [/[ijlI.,:;'!| ]/, 3.5],
  [/[ftr()[\]\-/"]/, 4.8],
  [/[mwMW@%]/, 11.2],
  [/[A-Z]/, 8.8],
];
const USUAL_WIDTH = 7.6;
const CODE_WIDTH = 7.2;

export function textWidth(text: string, isCode = false): number {
  const widthOf = (letter: string) =>
    isCode && !EAST_ASIAN.test(letter)
      ? CODE_WIDTH
      : (LETTER_WIDTHS.find(([kind]) => kind.test(letter))?.[1] ?? USUAL_WIDTH);
  return [...text].reduce((sum, letter) => sum + widthOf(letter), 0);
}

export function textRows(text: string, isCode: boolean, width: number): number {
  let [rows, used] = [1, 0];
  for (const word of text.split(" ")) {
    const needed = textWidth(word, isCode);
    if (used && used + needed > width) [rows, used] = [rows + 1, 0];
    rows += Math.floor(needed / width);
    used += (needed % width) + textWidth(" ", isCode);
  }
  return rows;
}
