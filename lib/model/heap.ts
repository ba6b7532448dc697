/** An item's place in a heap, by which it can be taken out again. */
export interface Ticket<T> {
  readonly item: T;
  readonly key: number;
  index: number;
}

/** A binary heap, smallest key first, from which any item can be removed in logarithmic time. */
export class Heap<T> {
  private readonly tickets: Ticket<T>[] = [];

  get size(): number {
    return this.tickets.length;
  }

  get first(): Ticket<T> | undefined {
    return this.tickets[0];
  }

  add(item: T, key: number): Ticket<T> {
    const ticket = { item, key, index: this.tickets.length };
    this.tickets.push(ticket);
    this.settle(ticket);
    return ticket;
  }

  /** Does nothing for a ticket that is absent or was removed already. */
  remove(ticket: Ticket<T> | undefined): void {
    const last = this.tickets.at(-1);
    if (!ticket || !last || this.tickets[ticket.index] !== ticket) return;
    this.swap(ticket, last);
    this.tickets.pop();
    if (last !== ticket) this.settle(last);
  }

  private settle(ticket: Ticket<T>): void {
    while (ticket.index > 0) {
      const parent = this.tickets[(ticket.index - 1) >> 1];
      if (!parent || parent.key <= ticket.key) break;
      this.swap(ticket, parent);
    }
    for (;;) {
      const left = this.tickets[2 * ticket.index + 1];
      const right = this.tickets[2 * ticket.index + 2];
      const child = left && right && right.key < left.key ? right : left;
      if (!child || child.key >= ticket.key) return;
      this.swap(ticket, child);
    }
  }

  private swap(a: Ticket<T>, b: Ticket<T>): void {
    const { index } = a;
    a.index = b.index;
    b.index = index;
    this.tickets[a.index] = a;
    this.tickets[b.index] = b;
  }
}
