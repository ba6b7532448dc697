interface Link<T> {
  readonly item: T;
  next: Link<T> | undefined;
}

/** A first-in, first-out list. `Array.shift` would copy the whole of a long one each time. */
export class LinkedList<T> {
  private head: Link<T> | undefined;
  private tail: Link<T> | undefined;

  get first(): T | undefined {
    return this.head?.item;
  }

  push(item: T): void {
    const link = { item, next: undefined };
    if (this.tail) this.tail.next = link;
    else this.head = link;
    this.tail = link;
  }

  after(item: T): T | undefined {
    let link = this.head;
    while (link && link.item !== item) link = link.next;
    return link?.next?.item;
  }

  /** Like `after`, takes as many steps as the item is far from the front. */
  remove(item: T): void {
    let before: Link<T> | undefined;
    for (let link = this.head; link; before = link, link = link.next) {
      if (link.item !== item) continue;
      if (before) before.next = link.next;
      else this.head = link.next;
      if (link === this.tail) this.tail = before;
      return;
    }
  }
}
