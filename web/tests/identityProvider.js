/* global process, console, URL, URLSearchParams */
// A real OpenID Connect provider on loopback, for tests/single_sign_on and tests/e2e. It prints its issuer.
// Its argument is a JSON file with the claims of each login, which it reads anew for each sign-in.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
// Graphwright is at 127.0.0.1, so to a browser this is another site.
const issuer = `http://localhost:${server.address().port}`;
const settings = () => JSON.parse(readFileSync(process.argv[2], "utf8"));
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "graphwright",
      client_secret: "the client's secret",
      // For such a client, a loopback address may have any port.
      application_type: "native",
      redirect_uris: ["http://127.0.0.1/signed-in", "https://flows.example.com/signed-in"],
    },
  ],
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomUUID()] },
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["preferred_username", "groups"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...settings()[sub], sub }) }),
});

const PAGE = `<!doctype html><title>Provider</title><form method="post">
<input name="login" aria-label="Login"><button>Continue</button><button name="cancel">Cancel</button></form>`;

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(PAGE);
  const form = new URLSearchParams(await text(request));
  const accountId = form.get("login");
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = form.has("cancel")
    ? { error: "access_denied", error_description: "The person cancelled" }
    : { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

const answer = provider.callback();
server.on("request", (request, response) => {
  const isInteraction = new URL(request.url, issuer).pathname.startsWith("/interaction/");
  return isInteraction ? interact(request, response) : answer(request, response);
});
console.log(issuer);
