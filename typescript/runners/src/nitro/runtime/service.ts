export type Service = (request: Request) => Promise<Response>;

const inFlight = new Set<Request>();

/** Holds on to `request` until it is answered: once collected, it would no longer follow the signal it was given. */
export async function serveHeld(service: Service, request: Request): Promise<Response> {
  inFlight.add(request);
  try {
    return await service(request);
  } finally {
    inFlight.delete(request);
  }
}
