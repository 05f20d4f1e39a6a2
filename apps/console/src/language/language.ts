import i18next from 'i18next';
import english from './en.json';
import type korean from './ko.json';

export const LANGUAGES = { en: 'English', ko: '한국어' };
export type Language = keyof typeof LANGUAGES;

/** A phrase is its English wording, so one that has no Korean is a type error. */
export type Phrase = keyof typeof korean;

const KEY = 'muster.language';

export const language: Language = (localStorage.getItem(KEY) ?? navigator.language).startsWith('ko') ? 'ko' : 'en';

export async function startLanguage(): Promise<void> {
  document.documentElement.lang = language;
  const translation = language === 'ko' ? (await import('./ko.json')).default : english;
  await i18next.init({
    lng: language,
    resources: { [language]: { translation } },
    fallbackLng: false,
    keySeparator: false,
    nsSeparator: false,
    // React escapes.
    interpolation: { escapeValue: false },
  });
}

export function chooseLanguage(chosen: Language): void {
  localStorage.setItem(KEY, chosen);
  location.reload();
}

export function t(phrase: Phrase, values: Record<string, string | number> = {}): string {
  return i18next.t(phrase, { count: values.count as number | undefined, replace: values });
}
