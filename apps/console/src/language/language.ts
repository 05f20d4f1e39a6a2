import type korean from './ko.json';

export const LANGUAGES = { en: 'English', ko: '한국어' };
export type Language = keyof typeof LANGUAGES;

/** A phrase is its English wording, so one that has no Korean is a type error. */
export type Phrase = keyof typeof korean;

const KEY = 'muster.language';

export const language: Language = (localStorage.getItem(KEY) ?? navigator.language).startsWith('ko') ? 'ko' : 'en';

let translations: Partial<Record<Phrase, string>> = {};

export async function startLanguage(): Promise<void> {
  document.documentElement.lang = language;
  if (language === 'ko') translations = (await import('./ko.json')).default;
}

export function chooseLanguage(chosen: Language): void {
  localStorage.setItem(KEY, chosen);
  location.reload();
}

export function t(phrase: Phrase, values: Record<string, string | number> = {}): string {
  return (translations[phrase] ?? phrase).replace(/\{\{(\w+)\}\}/g, (_, name: string) => String(values[name]));
}
