/** The shop's only account. */
export const ACCOUNT = { email: "shopper@example.com", password: "correct-horse-battery" };

/** `drawing` is an SVG path on a 48 by 48 grid. */
export const PRODUCTS = [
  {
    id: "mug",
    name: "Stoneware mug",
    description: "Holds 350 ml and keeps it warm.",
    cents: 1400,
    drawing: "M10 14h22v18a6 6 0 0 1-6 6H16a6 6 0 0 1-6-6zM32 18h3a6 6 0 0 1 0 12h-3M17 6v4M25 6v4",
  },
  {
    id: "notebook",
    name: "Dotted notebook",
    description: "192 pages that lie flat.",
    cents: 950,
    drawing: "M13 7h23v34H13zM10 15h6M10 24h6M10 33h6M22 16h9M22 22h6",
  },
  {
    id: "lamp",
    name: "Desk lamp",
    description: "Warm light, with a dimmer.",
    cents: 4200,
    drawing: "M18 7h12l7 17H11zM24 24v16M15 41h18M31 24v6",
  },
];

export const DELIVERIES = [
  { id: "standard", name: "Standard", cents: 0 },
  { id: "express", name: "Express", cents: 600 },
];

export function cartTotal(cart) {
  return [...cart].reduce((sum, [product, quantity]) => sum + product.cents * quantity, 0);
}
