export const support = {
  id: "support",
  name: "Shop Support",
  description: "Tracks orders and opens returns",
  systemPrompt:
    "You help a shop's customers. Ask for the order number if you lack it. Use your tools, and never guess a status.",
  tools: [
    { type: "inline", name: "find_order" },
    { type: "inline", name: "start_return" },
  ],
  eval: {
    testCases: [
      {
        name: "tracks an order",
        input: "Where is order A100?",
        assertions: [
          { type: "tool-called", value: "find_order" },
          { type: "contains", value: "shipped" },
        ],
      },
      {
        name: "opens a return",
        input: "I want to return order A200.",
        assertions: [
          { type: "tool-called", value: "start_return" },
          { type: "contains", value: "R-A200" },
        ],
      },
      {
        name: "asks for the number",
        input: "My parcel is late.",
        assertions: [
          { type: "tool-not-called", value: "start_return" },
          { type: "regex", value: "order (number|id)" },
        ],
      },
    ],
  },
};
