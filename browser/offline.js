/** The service worker. It takes over only once it holds its whole build, and then drops the old. */
import { cacheOf, fileOf } from "./files.js";

const MOST_WAIT = 2000;
const home = self.registration.scope;

async function install() {
  await Promise.all(BUILD.needed.map((file) => fileOf(home, file)));
  await self.skipWaiting();
}

async function dropOlderBuilds() {
  const cache = await cacheOf(home);
  const older = (await cache.keys()).filter(({ url }) => !BUILD.paths.includes(pathOf(url)));
  await Promise.all(older.map((request) => cache.delete(request)));
}

const withSlash = (url) => `${home}simulator/${new URL(url).search}`;
const pathOf = (url) => url.slice(home.length).replace(/(index\.html)?([?#].*)?$/, "");

/** The host's document comes first, so that a new build is used at once. */
async function documentAt(url) {
  const asked = fetch(url, { cache: "no-cache", redirect: "manual" }).catch(() => {});
  const fresh = await Promise.race([asked, new Promise((done) => setTimeout(done, MOST_WAIT))]);
  if (fresh && fresh.status < 500) return fresh;
  const headers = { "content-type": "text/html; charset=utf-8" };
  return new Response(BUILD.documents[pathOf(url)], { headers });
}

async function keptOrFetched(request) {
  return (await (await cacheOf(home)).match(request)) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlderBuilds()));
self.addEventListener("fetch", (event) => {
  const path = pathOf(event.request.url);
  if (Object.hasOwn(BUILD.documents, path)) event.respondWith(documentAt(event.request.url));
  else if (path === "simulator") event.respondWith(Response.redirect(withSlash(event.request.url)));
  else if (BUILD.paths.includes(path)) event.respondWith(keptOrFetched(event.request));
});
