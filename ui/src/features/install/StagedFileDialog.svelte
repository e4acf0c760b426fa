<script lang="ts">
  import { commands, type Document } from "../../api";
  import FileView from "../../parts/FileView.svelte";
  import Modal from "../../parts/Modal.svelte";

  const { stage, item, file }: { stage: string; item: string; file: string } = $props();

  // An agent reads the frontmatter and the comments too, which rendering would hide.
  const read = async (): Promise<Document> => ({
    ...(await commands.readStagedFile(stage, item, file)),
    html: null,
  });
</script>

<Modal title={file} cancel="Close" isWide>
  <FileView {read} onfollow={() => undefined} />
</Modal>
