import { useLocalStorage } from '@mantine/hooks';

/** Kept in this browser alone. Hiding the bots changes nothing on the server. */
export function useShowsBots(): [boolean, (shows: boolean) => void] {
  const [shows, setShows] = useLocalStorage({ key: 'muster.bots', defaultValue: true, getInitialValueInEffect: false });
  return [shows, setShows];
}
