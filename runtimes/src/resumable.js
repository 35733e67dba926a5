// transformers.js keeps a file only once it is whole, and one file can be gigabytes. This keeps
// each piece as it arrives, so that an interrupted download goes on from there.

const PIECE_BYTES = 8 << 20;

/**
 * @param {string} cacheName
 * @returns {(address: string | URL, options?: RequestInit) => Promise<Response>}
 */
export function resumableFetch(cacheName) {
  return async (address, options) => {
    const plain = { ...options, credentials: /** @type {const} */ ("omit") };
    // The library asks for a range itself only to learn a file's size.
    if (new Headers(options?.headers).has("range")) return fetch(address, plain);
    const cache = await caches.open(cacheName);
    /** @param {number} start */
    const fetchPiece = async (start, version = "") => {
      const key = `${address}?from=${start}&version=${encodeURIComponent(version)}`;
      // The first piece is always fetched, since it tells which version of the file is current.
      const kept = start > 0 ? await cache.match(key) : undefined;
      if (kept) return kept;
      const range = `bytes=${start}-${start + PIECE_BYTES - 1}`;
      const piece = await fetch(address, { ...plain, headers: { range }, cache: "no-store" });
      if (start === 0) return piece;
      if (piece.status !== 206 || (piece.headers.get("etag") ?? "") !== version) {
        throw new Error(`The download broke off (HTTP ${piece.status}). Resume it.`);
      }
      const bytes = await piece.arrayBuffer();
      await cache.put(key, new Response(bytes));
      return new Response(bytes);
    };

    const first = await fetchPiece(0);
    if (first.status !== 206) return first;
    const size = Number(first.headers.get("content-range")?.split("/")[1]);
    const version = first.headers.get("etag") ?? "";
    let offset = 0;
    const body = new ReadableStream({
      async pull(stream) {
        const piece = offset === 0 ? first : await fetchPiece(offset, version);
        const bytes = new Uint8Array(await piece.arrayBuffer());
        offset += bytes.length;
        stream.enqueue(bytes);
        if (offset >= size || bytes.length === 0) stream.close();
      },
    });
    return new Response(body, { headers: { "content-length": String(size) } });
  };
}
