import { createTheme, type CSSVariablesResolver, type MantineThemeOverride } from '@mantine/core';
import { language } from '../language/language.js';

const SYSTEM_FONTS = "system-ui, 'Apple SD Gothic Neo', 'Malgun Gothic', 'Noto Sans CJK KR', sans-serif";

// prettier-ignore
const PALETTE = {
  brand: ['#f0f0fe', '#e0dffb', '#c2c0f6', '#a9a6f5', '#9f9cf7', '#6f6be3', '#5753d8', '#4945c0', '#3e3ba3', '#333184'],
  gray: ['#f8f8fa', '#f2f2f5', '#e9e9ee', '#e3e3e9', '#d3d3db', '#8b8b98', '#62626f', '#484853', '#303039', '#1c1c22'],
  dark: ['#e6e6eb', '#c3c3cc', '#a0a0ad', '#787885', '#34343d', '#2a2a32', '#212128', '#18181d', '#131317', '#0e0e11'],
} as const;

export function theme(close: string): MantineThemeOverride {
  // Nothing behind a dialog scrolls, and the lock would need a style element of its own.
  const dialog = { lockScroll: false, closeButtonProps: { 'aria-label': close }, overlayProps: { opacity: 0.6 } };
  return createTheme({
    colors: PALETTE,
    primaryColor: 'brand',
    primaryShade: 6,
    black: PALETTE.gray[9],
    defaultRadius: 'md',
    radius: { sm: '5px', md: '7px', lg: '11px' },
    respectReducedMotion: true,
    cursorType: 'pointer',
    // Inter has no Hangul, so in Korean it is not worth its 49 kB.
    fontFamily: language === 'ko' ? SYSTEM_FONTS : `'Inter Variable', ${SYSTEM_FONTS}`,
    fontSizes: { xs: '0.75rem', sm: '0.8125rem', md: '0.875rem', lg: '1rem', xl: '1.25rem' },
    headings: {
      fontWeight: '600',
      sizes: { h1: { fontSize: '1.5rem' }, h2: { fontSize: '0.9375rem' }, h3: { fontSize: '0.8125rem' } },
    },
    components: {
      ActionIcon: { defaultProps: { variant: 'subtle', color: 'gray' } },
      Badge: { defaultProps: { variant: 'light', color: 'gray', radius: 'sm', tt: 'none', fw: 500, lts: 0, px: 7 } },
      Button: { defaultProps: { size: 'xs', fz: 'sm', fw: 500 } },

      Menu: { defaultProps: { shadow: 'md', position: 'bottom-end', withInitialFocusPlaceholder: false } },
      Modal: { defaultProps: { ...dialog, radius: 'lg', padding: 'lg' } },
      Notification: { defaultProps: { withBorder: true, closeButtonProps: dialog.closeButtonProps } },
      Paper: { defaultProps: { radius: 'lg' } },
      Table: { defaultProps: { verticalSpacing: 9, horizontalSpacing: 'sm', fz: 'sm' } },
      Tooltip: { defaultProps: { openDelay: 300, fz: 'xs', events: { hover: true, focus: true, touch: false } } },
    },
  });
}

/** Each tone's background and text, in light and in dark. All have a contrast of at least 4.5. */
const TONES = {
  gray: ['#efeff3', '#484853', '#2a2a32', '#c3c3cc'],
  brand: ['#eeedfd', '#4945c0', '#28274b', '#b9b6fa'],
  green: ['#e3f6ea', '#17693a', '#173123', '#74d69b'],
  yellow: ['#fdf2d6', '#7d5200', '#382c12', '#f0c45e'],
  red: ['#fde9e9', '#b3232a', '#3c1d20', '#ff9c9c'],
} as const;

function tones(fill: 0 | 2, text: 1 | 3): Record<string, string> {
  return Object.fromEntries(
    Object.entries(TONES).flatMap(([name, tone]) => [
      [`--mantine-color-${name}-light`, tone[fill]],
      [`--mantine-color-${name}-light-hover`, `color-mix(in srgb, ${tone[fill]}, ${tone[text]} 6%)`],
      [`--mantine-color-${name}-light-color`, tone[text]],
      [`--mantine-color-${name}-text`, tone[text]],
    ]),
  );
}

const DANGER = { '--mantine-color-red-filled': '#c92a2a', '--mantine-color-red-filled-hover': '#b02222' };

export const colours: CSSVariablesResolver = () => ({
  variables: {},
  light: { ...tones(0, 1), ...DANGER, '--mantine-color-error': TONES.red[1] },
  dark: { ...tones(2, 3), ...DANGER, '--mantine-color-error': TONES.red[3] },
});
