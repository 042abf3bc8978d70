import type { ToolInfo, ToolReference } from "@agent-runner/core";
import { useResource } from "./api";
import { Problem, useAgents } from "./ui";

/** The runner lists an agent as an inline tool once another has used it, but only an agent reference reaches it. */
const standsForAgent = ({ name, description }: ToolInfo) =>
  name.startsWith("invoke_") && description.startsWith('Ask the agent "');

function nameOf(tool: ToolReference): string | undefined {
  if (tool?.type === "agent") return `invoke_${tool.agentId}`;
  return tool?.type === "inline" ? tool.name : undefined;
}

export function ToolPicker({
  agentId,
  tools,
  disabled,
  onTools,
}: {
  agentId: string;
  tools: ToolReference[];
  disabled: boolean;
  onTools(tools: ToolReference[]): void;
}) {
  const listed = useResource<ToolInfo[]>("/tools").data;
  const agents = useAgents().data;
  const inline = (listed ?? []).filter((tool) => tool.source === "inline" && !standsForAgent(tool));
  const others = (agents ?? []).filter(
    ({ id }) => id !== agentId && !inline.some(({ name }) => name === `invoke_${id}`),
  );
  const choices: ToolReference[] = [
    ...inline.map(({ name }) => ({ type: "inline" as const, name })),
    ...others.map(({ id }) => ({ type: "agent" as const, agentId: id })),
  ];
  const isSame = (one: ToolReference, other: ToolReference) =>
    one?.type === other.type && nameOf(one) === nameOf(other);
  function toggle(choice: ToolReference, isOn: boolean) {
    const replaced = tools.find((tool) => nameOf(tool) === nameOf(choice));
    const rest = tools.filter((tool) => nameOf(tool) !== nameOf(choice));
    onTools(isOn ? [...rest, { ...choice, needsApproval: replaced?.needsApproval }] : rest);
  }
  function isUnknown(tool: ToolReference): boolean {
    if (tool?.type === "inline") return !!listed && !inline.some(({ name }) => name === tool.name);
    return (
      tool?.type === "agent" && tool.agentId !== agentId && !!agents && !agents.some(({ id }) => id === tool.agentId)
    );
  }
  const unknown = tools.filter(isUnknown).map(nameOf).join(", ");
  return (
    <>
      <div className="row choices">
        {choices.map((choice) => (
          <label key={nameOf(choice)} className="row">
            <input
              type="checkbox"
              disabled={disabled}
              checked={tools.some((tool) => isSame(tool, choice))}
              onChange={(event) => toggle(choice, event.target.checked)}
            />
            <code>{nameOf(choice)}</code>
          </label>
        ))}
      </div>
      <Problem error={unknown && `Every message will fail, since this runner cannot find: ${unknown}`} />
    </>
  );
}
