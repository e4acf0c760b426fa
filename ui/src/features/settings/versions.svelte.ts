import { asFailure, commands, type Failure } from "../../api";

/** What is known of a new version of Skillkeep itself. */
class Versions {
  state: "unknown" | "looking" | "known" | "installing" = $state("unknown");
  newer: string | null = $state(null);
  failure: Failure | null = $state(null);

  look(): void {
    [this.state, this.failure] = ["looking", null];
    commands.newVersion().then(
      (newer) => ([this.state, this.newer] = ["known", newer]),
      (thrown: unknown) => this.fail(thrown),
    );
  }

  install(version: string): void {
    [this.state, this.failure] = ["installing", null];
    commands.installNewVersion(version).catch((thrown: unknown) => this.fail(thrown));
  }

  private fail(thrown: unknown): void {
    [this.state, this.newer, this.failure] = ["unknown", null, asFailure(thrown)];
  }
}

export const versions = new Versions();
