/** The attribute that `testid` locators read. The engine sets another after this script has run. */
export function testIdAttribute(): string {
  return (globalThis as { chosenTestId?: string }).chosenTestId ?? "data-testid";
}
