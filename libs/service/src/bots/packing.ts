import { recordOf, Transcript } from '#lib/agent';
import { copyBlobs } from '#lib/files';
import { findMessages, readEntries, type TeamHost } from '#lib/projections';
import { RUNTIME } from '#lib/rules';
import { chatThread, type CarriedChat, type CarriedMessage, type Member, type TeamEvent } from '#lib/team';

/** A move is one letter and one commit, which must stay small enough to hold up no other team. */
const MOST_MESSAGES = 10_000;
const MOST_CHARACTERS = 4_000_000;
const EVENTS_PER_READ = 200;

/** The files of its messages are copied to the stream `to` at once, so that they are there before any event names them. */
export async function packChat(host: TeamHost, member: Member, to: string): Promise<CarriedChat> {
  const messages = await packMessages(host, chatThread(member));
  const files = messages.flatMap(({ attachments = [] }) => attachments.flatMap(({ parts }) => parts));
  await copyBlobs(host.facilities.store, host.stream.id, to, files);
  return { messages, context: await packContext(host, member) };
}

async function packMessages(host: TeamHost, thread: string): Promise<CarriedMessage[]> {
  const seqs = await findMessages(host, thread, { latest: true, limit: MOST_MESSAGES + 1 });
  const packed: CarriedMessage[] = [];
  let characters = 0;
  while (seqs.length > 0) {
    const events = (await host.journal.at(seqs.splice(-EVENTS_PER_READ))) as TeamEvent<
      'message.posted' | 'message.carried'
    >[];
    for (const event of events.toReversed()) {
      const { author, text, notice, scripted } = event.data;
      const time = event.type === 'message.carried' ? event.data.time : event.time;
      characters += text.length;
      if (packed.length === MOST_MESSAGES || characters > MOST_CHARACTERS) {
        const rest = `Earlier messages are in the log of ${host.state.settings.name}.`;
        return [{ author: RUNTIME, text: rest, time, notice: true }, ...packed.reverse()];
      }
      // The workspace stays behind, and what the model read of a file is in the context.
      const attachments = event.data.attachments?.map(({ name, media_type, size, parts }) => ({
        name,
        media_type,
        size,
        parts,
      }));
      packed.push({ author, text, time, notice, scripted, attachments });
    }
  }
  return packed.reverse();
}

/** As text, since the other team may have another provider and other tools. */
async function packContext(host: TeamHost, member: Member): Promise<string | undefined> {
  const transcript = new Transcript((seqs) => host.journal.at(seqs));
  await transcript.extend(await readEntries(host, member, chatThread(member), host.visible + 1));
  return transcript.messages.length > 0 ? recordOf(transcript.messages) : undefined;
}
