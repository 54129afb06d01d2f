// Written by `handoff init`, and removed by `handoff uninstall`. Does nothing where handoff is not installed.
import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";

const FILE_TOOLS = ["read", "edit", "write", "apply_patch", "patch"];

// Returns what `handoff hook opencode EVENT` has to say, or nothing.
const call = (cwd, event, payload) =>
  new Promise((resolve) => {
    const done = (error, stdout) => {
      try {
        resolve(error ? "" : JSON.parse(stdout).text);
      } catch {
        resolve("");
      }
    };
    try {
      const PATH = [process.env.PATH, join(homedir(), ".local", "bin")].join(
        delimiter,
      );
      const options = { cwd, timeout: 30000, env: { ...process.env, PATH } };
      const child = execFile(
        "handoff",
        ["hook", "opencode", event],
        options,
        done,
      );
      child.stdin.on("error", () => {});
      child.stdin.end(JSON.stringify({ ...payload, cwd }));
    } catch {
      resolve("");
    }
  });

// What both versions share. `askParent` gives the session that started a subagent's, which is told nothing.
const sessions = (directory, askParent) => {
  const parents = new Map();
  const briefings = new Map();
  const answers = new Map();
  const reminded = new Set();
  const compacted = new Set();
  const parentOf = (id) => {
    if (!parents.has(id))
      parents.set(
        id,
        askParent(id).catch(() => undefined),
      );
    return parents.get(id);
  };
  const hook = async (event, id, payload) =>
    !id || (await parentOf(id))
      ? ""
      : call(directory, event, { session_id: id, ...payload });

  return {
    parentOf,
    // This is asked for before every request, so the text is fetched once.
    briefing: (id) => {
      if (!briefings.has(id)) {
        const source = compacted.delete(id) ? "compact" : "startup";
        briefings.set(id, hook("start", id, { source }));
      }
      return briefings.get(id);
    },
    prompt: (id, prompt) => hook("prompt", id, { prompt }),
    file: (id, tool, tool_input) =>
      FILE_TOOLS.includes(tool) ? hook("file", id, { tool_input }) : "",
    answered: (id, text) => answers.set(id, text),
    compacted: (id) => {
      briefings.delete(id);
      compacted.add(id);
    },
    reminder: async (id) => {
      const text = await hook("stop", id, {
        last_assistant_message: answers.get(id),
        stop_hook_active: reminded.delete(id),
      });
      if (text) reminded.add(id);
      return text;
    },
  };
};

// OpenCode 1
const server = async ({ client, directory }) => {
  const handoff = sessions(
    directory,
    async (id) => (await client.session.get({ path: { id } })).data?.parentID,
  );

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const text = await handoff.briefing(sessionID);
      if (text) output.system.push(text);
    },
    "chat.message": async ({ sessionID }, output) => {
      const prompt = output.parts.map((part) => part.text ?? "").join("\n");
      const text = await handoff.prompt(sessionID, prompt);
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
      const text = await handoff.file(sessionID, tool, args);
      if (text) output.output += `\n\n${text}`;
    },
    "experimental.text.complete": async ({ sessionID }, output) => {
      handoff.answered(sessionID, output.text);
    },
    "shell.env": async ({ sessionID }, output) => {
      output.env.HANDOFF_AGENT = "opencode";
      if (sessionID)
        output.env.HANDOFF_SESSION =
          (await handoff.parentOf(sessionID)) ?? sessionID;
    },
    event: async ({ event }) => {
      const id = event.properties?.sessionID;
      if (event.type === "session.compacted") handoff.compacted(id);
      const text =
        event.type === "session.idle" && (await handoff.reminder(id));
      if (!text) return;
      const body = { parts: [{ type: "text", text }] };
      await client.session.promptAsync({ path: { id }, body }).catch(() => {});
    },
  };
};

// OpenCode 2
const setup = async (ctx) => {
  const handoff = sessions(
    ctx.location.directory,
    async (sessionID) => (await ctx.session.get({ sessionID })).parentID,
  );

  await ctx.session.hook("context", async (event) => {
    const text = await handoff.briefing(event.sessionID);
    if (text) event.system.push({ type: "text", text });
  });
  await ctx.session.hook("prompt", async (event) => {
    const text = await handoff.prompt(event.sessionID, event.prompt.text);
    if (text) event.prompt.text += `\n\n${text}`;
  });
  await ctx.tool.hook("execute.after", async (event) => {
    const text =
      event.result &&
      (await handoff.file(event.sessionID, event.tool, event.input));
    if (!text) return;
    const { content = [] } = event.result;
    const parts =
      typeof content === "string" ? [{ type: "text", text: content }] : content;
    event.result = {
      ...event.result,
      content: [...parts, { type: "text", text }],
    };
  });

  const listen = async () => {
    for await (const { type, data } of ctx.event.subscribe()) {
      const sessionID = data?.sessionID;
      if (type === "session.text.ended") handoff.answered(sessionID, data.text);
      if (type === "session.compaction.ended") handoff.compacted(sessionID);
      const text =
        type === "session.execution.succeeded" &&
        (await handoff.reminder(sessionID));
      if (text) await ctx.session.prompt({ sessionID, text }).catch(() => {});
    }
  };
  listen().catch(() => {});
};

export default { id: "handoff", setup, server };
