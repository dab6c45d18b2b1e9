/** Such as `production`, `prod-eu` and `US Live`, but not `pre-prod` or `non-production`. */
export function isProduction(environment: string | null): boolean {
  return /(?<![a-z]|(?:pre|non)[\W_])(?:production|prod|prd|live)(?![a-z])/i.test(environment ?? '');
}
