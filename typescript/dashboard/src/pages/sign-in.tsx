import { useState } from "react";
import { Field, Problem } from "../../../studio/app/basics";
import { Title } from "../parts";
import { signIn } from "../session";

export function SignIn({ problem }: { problem?: string }) {
  const [token, setToken] = useState("");
  return (
    <main>
      <Title>Sign in</Title>
      <form
        className="card stack sign-in"
        onSubmit={(event) => {
          event.preventDefault();
          signIn(token);
        }}
      >
        <h1>Sign in</h1>
        <p className="muted">Give the orchestrator's token. It is kept until this tab closes.</p>
        <Field label="Token" type="password" autoComplete="off" autoFocus required value={token} onValue={setToken} />
        <Problem error={problem} />
        <button type="submit" className="primary">
          Sign in
        </button>
      </form>
    </main>
  );
}
