// Written by `handoff init`, and removed by `handoff uninstall`. Does nothing where handoff is not installed.
import { execFile } from "node:child_process";

export const Handoff = async ({ client, directory }) => {
  const parents = new Map();
  const briefings = new Map();
  const answers = new Map();
  const reminded = new Set();
  const compacted = new Set();

  const hook = (event, payload) =>
    new Promise((resolve) => {
      try {
        const options = { cwd: directory, timeout: 30000 };
        const child = execFile(
          "handoff",
          ["hook", "opencode", event],
          options,
          (error, stdout) => {
            try {
              resolve(error ? "" : JSON.parse(stdout).text);
            } catch {
              resolve("");
            }
          },
        );
        child.stdin.on("error", () => {});
        child.stdin.end(JSON.stringify({ ...payload, cwd: directory }));
      } catch {
        resolve("");
      }
    });

  // A subagent's session has a parent. It gets no briefing and no reminder.
  const parentOf = async (id) => {
    if (!parents.has(id)) {
      const session = await client.session
        .get({ path: { id } })
        .catch(() => undefined);
      parents.set(id, session?.data?.parentID);
    }
    return parents.get(id);
  };

  return {
    // This runs before every request, so the text is fetched once.
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID || (await parentOf(sessionID))) return;
      if (!briefings.has(sessionID)) {
        const source = compacted.delete(sessionID) ? "compact" : "startup";
        briefings.set(
          sessionID,
          hook("start", { session_id: sessionID, source }),
        );
      }
      const text = await briefings.get(sessionID);
      if (text) output.system.push(text);
    },
    "chat.message": async ({ sessionID }, output) => {
      if (await parentOf(sessionID)) return;
      const prompt = output.parts.map((part) => part.text ?? "").join("\n");
      const text = await hook("prompt", { session_id: sessionID, prompt });
      if (!text) return;
      const messageID = output.message.id;
      const id = `prt_${messageID.slice(4)}h`;
      output.parts.push({
        id,
        sessionID,
        messageID,
        type: "text",
        text,
        synthetic: true,
      });
    },
    "tool.execute.after": async ({ tool, sessionID, args }, output) => {
      if (!["read", "edit", "write", "apply_patch"].includes(tool)) return;
      if (await parentOf(sessionID)) return;
      const text = await hook("file", {
        session_id: sessionID,
        tool_input: args,
      });
      if (text) output.output += `\n\n${text}`;
    },
    "experimental.text.complete": async ({ sessionID }, output) => {
      answers.set(sessionID, output.text);
    },
    "shell.env": async ({ sessionID }, output) => {
      output.env.HANDOFF_AGENT = "opencode";
      if (sessionID)
        output.env.HANDOFF_SESSION = (await parentOf(sessionID)) ?? sessionID;
    },
    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      if (event.type === "session.compacted") {
        briefings.delete(id);
        compacted.add(id);
      }
      if (event.type !== "session.idle" || (await parentOf(id))) return;
      const text = await hook("stop", {
        session_id: id,
        last_assistant_message: answers.get(id),
        stop_hook_active: reminded.delete(id),
      });
      if (!text) return;
      reminded.add(id);
      await client.session
        .promptAsync({
          path: { id },
          body: { parts: [{ type: "text", text }] },
        })
        .catch(() => {});
    },
  };
};
