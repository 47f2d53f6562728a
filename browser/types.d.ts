export type SiteFile = { path: string; size: number };

export type Message = { start: Blob[] } | { name: string; request: string; install?: Blob };

export type Reply = { status?: number; text?: string; lacks?: string; failure?: string };

declare global {
  /** What build.js writes into the page's script. */
  const BUILD: {
    openings: { name: string; request: string; text: string }[];
    /** The worker's script, Pyodide, the standard library, and then the packages. */
    atStart: SiteFile[];
    onFirstUse: Record<string, SiteFile | undefined>;
  };
}
