// A route takes a visit and gives `{ page, status? }` or `{ redirect, session? }`.
import { ACCOUNT, DELIVERIES, PRODUCTS } from "./catalogue.mjs";
import { cartPage, checkoutPage, notFoundPage, orderPage, productsPage, signInPage } from "./pages.mjs";

const signedIn = (route) => (visit) => (visit.session ? route(visit) : { redirect: "/sign-in" });
const withItems = (route) => signedIn((visit) => (visit.session.cart.size ? route(visit) : { redirect: "/cart" }));

const ROUTES = {
  "GET /": signedIn(() => ({ redirect: "/products" })),
  "GET /sign-in": (visit) => ({ page: signInPage(visit) }),
  "POST /sign-in": signIn,
  "GET /products": signedIn((visit) => ({ page: productsPage(visit) })),
  "GET /cart": signedIn((visit) => ({ page: cartPage(visit) })),
  "POST /cart": signedIn(addToCart),
  "GET /checkout": withItems((visit) => ({ page: checkoutPage(visit) })),
  "POST /checkout": withItems(placeOrder),
  "GET /order": signedIn((visit) => (visit.session.order ? { page: orderPage(visit) } : notFound(visit))),
};

export function findRoute(method, path) {
  return ROUTES[`${method} ${path}`] ?? notFound;
}

function notFound(visit) {
  return { status: 404, page: notFoundPage(visit) };
}

function signIn(visit) {
  const email = visit.form.get("email");
  if (email !== ACCOUNT.email || visit.form.get("password") !== ACCOUNT.password) {
    return { status: 422, page: signInPage(visit, { email, problem: "That email and password do not match." }) };
  }
  return { redirect: "/products", session: { cart: new Map() } };
}

function addToCart(visit) {
  const product = PRODUCTS.find(({ id }) => id === visit.form.get("product"));
  if (!product) return notFound(visit);
  const { cart } = visit.session;
  cart.set(product, (cart.get(product) ?? 0) + 1);
  return { redirect: "/products" };
}

function placeOrder(visit) {
  const { form, session, orders } = visit;
  const address = form.get("address")?.trim();
  const delivery = DELIVERIES.find(({ id }) => id === form.get("delivery"));
  if (!address || !delivery || !form.has("terms")) {
    const problem = "Give an address, choose a delivery and accept the terms.";
    return { status: 422, page: checkoutPage(visit, { address, problem }) };
  }
  if (visit.release.isCheckoutBroken) {
    return { status: 500, page: checkoutPage(visit, { address, problem: "We could not take your order." }) };
  }
  session.order = { number: 1001 + orders.length, address, delivery, cart: session.cart };
  session.cart = new Map();
  orders.push(session.order);
  return { redirect: "/order" };
}
