export function locateAddon(ownFolder?: string): string;
