import { defineTool } from "@agent-runner/core";
import { z } from "zod";

const ORDERS = new Map([
  ["A100", { item: "desk lamp", status: "shipped" }],
  ["A200", { item: "kettle", status: "delivered" }],
]);

const input = z.object({ orderId: z.string().describe("Such as A100") });

export const tools = [
  defineTool({
    name: "find_order",
    description: "Gives an order's item and status",
    input,
    execute({ orderId }) {
      const order = ORDERS.get(orderId);
      return order ? `Order ${orderId} (${order.item}) has been ${order.status}.` : `There is no order ${orderId}.`;
    },
  }),
  defineTool({
    name: "start_return",
    description: "Gives the return label for a delivered order",
    input,
    execute: ({ orderId }) =>
      ORDERS.get(orderId)?.status === "delivered"
        ? `Send it back with the label R-${orderId}.`
        : `Order ${orderId} has not been delivered, so it cannot be returned.`,
  }),
];
