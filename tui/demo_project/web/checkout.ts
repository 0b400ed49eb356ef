export function formatPrice(cents: number): string {
  return `$${(cents / 100).toFixed(2)}`;
}

export async function submitOrder(cartId: string, button: HTMLButtonElement) {
  button.disabled = true;
  const response = await fetch(`/api/carts/${cartId}/order`, { method: "POST" });
  if (!response.ok) {
    throw new Error(`The order failed with ${response.status}`);
  }
  button.disabled = false;
  return response.json();
}
