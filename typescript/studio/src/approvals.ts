import { randomUUID } from "node:crypto";
import type { ApprovalRequest } from "@agent-runner/core";
import { notFound } from "./requests.js";

/** The tool calls that wait for a person's answer. */
export class Approvals {
  readonly #waiting = new Map<string, (approved: boolean) => void>();

  /** An `approveToolCall` that asks the reader of a stream. Once `ended` aborts, every answer is no. */
  asking(send: (event: object) => unknown, ended: AbortSignal): (call: ApprovalRequest) => Promise<boolean> {
    return async ({ id, name, input, agentId }) => {
      if (ended.aborted) return false;
      const approvalId = randomUUID();
      const decline = () => this.#waiting.get(approvalId)?.(false);
      const answer = new Promise<boolean>((resolve) => this.#waiting.set(approvalId, resolve));
      ended.addEventListener("abort", decline);
      send({ type: "ask-approval", approvalId, id, name, input, agentId });
      return answer.finally(() => {
        this.#waiting.delete(approvalId);
        ended.removeEventListener("abort", decline);
      });
    };
  }

  answer(approvalId: string, approved: boolean): void {
    const resolve = this.#waiting.get(approvalId) ?? notFound("Approval", approvalId);
    this.#waiting.delete(approvalId);
    resolve(approved);
  }
}
