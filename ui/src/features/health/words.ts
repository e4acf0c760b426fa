/** "120% of its budget". It rounds up, so that a list that is too long never shows 100%. */
export function shareOf(length: number, budget: number): string {
  return `${Math.ceil((100 * length) / Math.max(budget, 1))}% of its budget`;
}
