export function locateAddon(): string;
