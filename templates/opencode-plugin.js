// Written by `handoff init`, and removed by `handoff uninstall`. Does nothing where handoff is not installed.
import { execFile } from "node:child_process";

export const Handoff = async ({ client, directory }) => {
  const parents = new Map();
  const briefings = new Map();
  const answers = new Map();
  const reminded = new Set();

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
      if (!briefings.has(sessionID))
        briefings.set(sessionID, hook("start", { session_id: sessionID }));
      const text = await briefings.get(sessionID);
      if (text) output.system.push(text);
    },
    "chat.message": async ({ sessionID }, output) => {
      if (await parentOf(sessionID)) return;
      const prompt = output.parts.map((part) => part.text ?? "").join("\n");
      await hook("prompt", { session_id: sessionID, prompt });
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
      if (event.type === "session.compacted") briefings.delete(id);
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
