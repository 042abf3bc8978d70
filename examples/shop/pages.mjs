import { ACCOUNT, cartTotal, DELIVERIES, PRODUCTS } from "./catalogue.mjs";
import { html } from "./html.mjs";

const price = (cents) => `$${(cents / 100).toFixed(2)}`;
const problemNotice = (problem) => problem && html`<p role="alert">${problem}</p>`;

export function signInPage(visit, { email, problem } = {}) {
  const content = html`
    <form class="card narrow" method="post" action="/sign-in">
      ${problemNotice(problem)}
      <label>Email <input name="email" type="email" autocomplete="username" value="${email}" required></label>
      <label>Password <input name="password" type="password" autocomplete="current-password" required></label>
      <button>Sign in</button>
      <p class="muted">The example account is ${ACCOUNT.email}.</p>
    </form>`;
  return layout(visit, "Sign in", content);
}

export function productsPage(visit) {
  const card = (product) => html`
    <li class="card">
      <svg viewBox="0 0 48 48" aria-hidden="true"><path d="${product.drawing}"/></svg>
      <h2>${product.name}</h2>
      <p class="muted">${product.description}</p>
      <form class="row" method="post" action="/cart">
        <strong>${price(product.cents)}</strong>
        <button name="product" value="${product.id}" aria-label="Add to cart: ${product.name}">Add to cart</button>
      </form>
    </li>`;
  return layout(visit, "Products", html`<ul class="products">${PRODUCTS.map(card)}</ul>`);
}

export function cartPage(visit) {
  const { cart } = visit.session;
  const content = cart.size
    ? html`${itemTable(cart)}<a class="button" href="/checkout">Check out</a>`
    : html`<p>Your cart is empty.</p><a href="/products">Browse the products</a>`;
  return layout(visit, "Your cart", html`<div class="card narrow">${content}</div>`);
}

export function checkoutPage(visit, { address, problem } = {}) {
  const option = ({ id, name, cents }) => html`<option value="${id}">${name} (${price(cents)})</option>`;
  const input = html`<input name="address" autocomplete="street-address" value="${address}" required>`;
  const addressField = visit.release.isRedesigned
    ? html`<div class="shipping"><label>Ship to ${input}</label></div>`
    : html`<label>Address ${input}</label>`;
  const content = html`
    <form class="card narrow" method="post" action="/checkout">
      ${problemNotice(problem)}
      ${addressField}
      <label for="delivery">Delivery</label>
      <select id="delivery" name="delivery">${DELIVERIES.map(option)}</select>
      <label class="choice"><input name="terms" type="checkbox" required> I accept the terms of sale</label>
      <button>Place order</button>
    </form>`;
  return layout(visit, "Checkout", content);
}

export function orderPage(visit) {
  const { number, address, cart, delivery } = visit.session.order;
  const content = html`
    <div class="card narrow">
      <p role="status">Order ${number} is on its way to ${address}.</p>
      ${itemTable(cart, delivery)}
      <a href="/products">Keep shopping</a>
    </div>`;
  return layout(visit, "Thank you for your order", content);
}

export function notFoundPage(visit) {
  return layout(visit, "Page not found", html`<p><a href="/">Back to the shop</a></p>`);
}

function itemTable(cart, delivery) {
  const row = (name, quantity, cents) => html`<tr><td>${name}</td><td>${quantity}</td><td>${price(cents)}</td></tr>`;
  const total = cartTotal(cart) + (delivery?.cents ?? 0);
  return html`
    <table>
      <thead><tr><th scope="col">Item</th><th scope="col">Quantity</th><th scope="col">Price</th></tr></thead>
      <tbody>
        ${[...cart].map(([product, quantity]) => row(product.name, quantity, product.cents * quantity))}
        ${delivery && row(`${delivery.name} delivery`, "", delivery.cents)}
      </tbody>
      <tfoot><tr><th scope="row" colspan="2">Total</th><td data-testid="total">${price(total)}</td></tr></tfoot>
    </table>`;
}

function navigation({ cart }) {
  const count = [...cart.values()].reduce((sum, quantity) => sum + quantity, 0);
  return html`<nav aria-label="Shop"><a href="/products">Products</a><a href="/cart">Cart (${count})</a></nav>`;
}

const COOKIE_BANNER = html`
  <section class="banner row" aria-label="Cookies">
    <p>This shop uses a cookie to keep you signed in.</p>
    <button type="button">Accept cookies</button>
  </section>
  <script>
    document.querySelector(".banner button").addEventListener("click", () => {
      document.cookie = "consent=yes; path=/; samesite=lax";
      document.querySelector(".banner").remove();
    });
  </script>`;

function layout({ session, hasConsented }, title, content) {
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title} · Example Shop</title>
        <link rel="icon" href="data:,">
        <link rel="stylesheet" href="/shop.css">
      </head>
      <body>
        <header class="row"><a class="brand" href="/">Example Shop</a>${session && navigation(session)}</header>
        <main><h1>${title}</h1>${content}</main>
        ${!hasConsented && COOKIE_BANNER}
      </body>
    </html>`;
}
