import { commands, type ItemUsage, type Usage } from "../../api";
import { counted } from "../../shared/words";
import { type Tally, talliesOf } from "./tallies";

/** The period that the window shows. */
export const DAYS = 30;

/** The uses of everything in the library, for the places that show many at once. */
class Counts {
  usage: Usage | null = $state.raw(null);
  readonly isOn: boolean = $derived(this.usage?.enabled ?? false);
  readonly tallies: ReadonlyMap<string, Tally> = $derived(talliesOf(this.usage?.items ?? []));
  private isReading = false;
  private isStale = false;

  /** Reads what is new. Calls that come during a read are answered by one more. */
  async refresh(): Promise<void> {
    this.isStale = true;
    if (this.isReading) return;
    this.isReading = true;
    while (this.isStale) {
      this.isStale = false;
      // The details of a skill show why, if this fails.
      const usage = await commands.usage(null, DAYS).catch(() => null);
      if (JSON.stringify(usage) !== JSON.stringify(this.usage)) this.usage = usage;
    }
    this.isReading = false;
  }

  /** A warning, if the agents' records cover less than half of the period. */
  get shortRecord(): string | null {
    const days = this.usage?.days_on_record ?? 0;
    const isShort = days > 0 && days < DAYS / 2;
    return isShort ? `Your agents have records of only the last ${counted(days, "day")}.` : null;
  }

  /** Why nothing can be called unused, if that is so. */
  get doubt(): ItemUsage["unknown_because"] {
    return this.usage?.items.find((item) => item.uses === null)?.unknown_because ?? null;
  }
}

export const counts = new Counts();
