import { useChat } from "@ai-sdk/react";
import { lastAssistantMessageIsCompleteWithApprovalResponses } from "ai";
import { createRoot } from "react-dom/client";

function Refund({ part: { state, input, approval }, decide }) {
  const what = `${input?.euros} euros on order ${input?.order}`;
  if (state !== "approval-requested")
    return <p>{state === "output-available" ? `Refunded ${what}` : `Not refunded: ${what}`}</p>;
  return (
    <fieldset>
      <legend>Refund {what}?</legend>
      <button type="button" onClick={() => decide({ id: approval.id, approved: true })}>
        Approve
      </button>{" "}
      <button type="button" onClick={() => decide({ id: approval.id, approved: false })}>
        Decline
      </button>
    </fieldset>
  );
}

function Chat({ earlier }) {
  const { messages, status, error, sendMessage, regenerate, addToolApprovalResponse } = useChat({
    messages: earlier,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithApprovalResponses,
  });
  const isBusy = status === "submitted" || status === "streaming";
  const show = (part, at) =>
    part.type === "tool-refund" ? (
      <Refund key={at} part={part} decide={addToolApprovalResponse} />
    ) : (
      part.type === "text" && <p key={at}>{part.text}</p>
    );
  return (
    <>
      <h1>Support</h1>
      {messages.map(({ id, role, parts }) => (
        <div key={id} className={role}>
          {parts.map(show)}
        </div>
      ))}
      {error && <p role="alert">{error.message}</p>}
      <form action={(fields) => void sendMessage({ text: fields.get("text") })}>
        <input name="text" aria-label="Message" placeholder="Refund 30 euros on order 1001" required />
        <button type="submit" disabled={isBusy}>
          Send
        </button>
        <button type="button" disabled={isBusy || !messages.length} onClick={() => regenerate()}>
          Regenerate
        </button>
      </form>
    </>
  );
}

const earlier = await (await fetch("api/chat")).json();
createRoot(document.querySelector("main")).render(<Chat earlier={earlier} />);
