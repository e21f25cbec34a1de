// The data that export/standalone/lesson_data.py writes for each slide. This file has only types.

/**
 * @typedef {object} Answer The correct guesses are those in the ellipsoid with `center` and `radii`.
 * @property {number[]} center
 * @property {number[]} radii
 * @property {boolean} isTyped
 * @property {boolean} isOnBoard
 * @property {string} unit
 * @property {any[]} guessMarks The marks of a guess on the board, whose location the page replaces.
 * @property {any[]} solutionMarks
 *
 * @typedef {{name: string, labels: string[], initialIndex: number, needsReveal: boolean}} Control
 *
 * @typedef {object} SlideData
 * @property {boolean} hasReveal
 * @property {boolean} anyBoard Whether the reveal is true for any query.
 * @property {Answer | null} answer
 * @property {Control[]} controls
 * @property {Record<string, {figure: string, applies: boolean}>} variants `applies` is whether the text is true of `figure`.
 * @property {string[]} handoutFigures The blob names of the static figure before the reveal, if there is one, and after it.
 *
 * @typedef {object} Guess
 * @property {number[][]} candidates An option's number, a location's x and y, or each number that a text can mean.
 * @property {string} [text] The typed number.
 *
 * @typedef {{isRevealed: boolean, guess: Guess | null, valueIndices: number[]}} SlideState
 */
export {};
