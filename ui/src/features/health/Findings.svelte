<script lang="ts">
  import { commands, type Finding, type Severity } from "../../api";
  import Message from "../../parts/Message.svelte";
  import { library } from "../../shared/library.svelte";
  import { sentence } from "../../shared/words";
  import Excerpt from "./Excerpt.svelte";

  const FIRST_BATCH = 50;
  const TONES: Record<Severity, string> = { error: "danger", warning: "warning", info: "" };

  interface Props {
    findings: Finding[];
    onopen: (finding: Finding) => void;
    onfix?: (finding: Finding) => void;
    onaccept?: (finding: Finding) => void;
    /** Whether the risk scan was among the checks. */
    hasRisks?: boolean;
  }

  const { findings, onopen, onfix, onaccept, hasRisks = true }: Props = $props();

  let shown = $state(FIRST_BATCH);
  let advice: Record<string, string> = $state.raw({});

  void commands
    .rules()
    .then(
      (rules) =>
        (advice = Object.fromEntries(rules.map((rule) => [rule.name, `${rule.reason} ${rule.fix}`]))),
    );
</script>

<ul class="card" aria-label="Findings">
  {#each findings.slice(0, shown) as finding (finding.id)}
    <li>
      <span class="level">
        <span class="badge {TONES[finding.severity]}">
          {finding.risk ? `${finding.risk} risk` : finding.severity}
        </span>
      </span>
      <div class="grow">
        <p class="selectable">
          <Message text={sentence(finding.message)} isVerbatim={finding.risk !== null} />
        </p>
        <Excerpt {finding} />
        <button type="button" class="link small" onclick={() => onopen(finding)}>
          {library.withTilde(finding.path).replace(/^plugins\//, "")}:{finding.line}
        </button>
        {#if advice[finding.rule]}<details class="small">
            <summary>{finding.rule}</summary><Message text={advice[finding.rule] ?? ""} />
          </details>{/if}
      </div>
      {#if finding.fixable && onfix}<button type="button" class="button" onclick={() => onfix(finding)}>
          Fix…
        </button>{/if}
      {#if onaccept}<button type="button" class="button quiet" onclick={() => onaccept(finding)}>
          Accept…
        </button>{/if}
    </li>
  {:else}
    <li class="soft">No problems were found.</li>
  {/each}
  {#if findings.length > shown}<li>
      <button type="button" class="link" onclick={() => (shown += 200)}>
        Show more ({findings.length} in all)
      </button>
    </li>{/if}
</ul>
{#if hasRisks}<p class="small">
    The risk scan looks for known patterns. It can miss harmful content, and it can flag harmless content.
  </p>{/if}

<style>
  .card > li {
    align-items: baseline;
  }
  .level {
    flex: none;
    min-width: 62px;
  }
  .grow {
    overflow-wrap: anywhere;
  }
  .link {
    margin-right: 10px;
    text-align: left;
  }
  details:not([open]) {
    display: inline-block;
  }
</style>
