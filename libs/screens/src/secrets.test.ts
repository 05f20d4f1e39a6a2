import { withoutSecrets } from './secrets.js';

it.each([
  ['<http://a.test/in?user=pat&password=c0rrect+%21&next=1>', '<http://a.test/in?user=pat&password=(hidden)&next=1>'],
  ['Tab 2: http://a.test/?user%5BPasswd%5D=x#top', 'Tab 2: http://a.test/?user%5BPasswd%5D=(hidden)#top'],
  ['<https://pat:s3cret@a.test:8443/>', '<https://pat:(hidden)@a.test:8443/>'],
  ['http://a.test:80/@pat?q=password&passenger=2', 'http://a.test:80/@pat?q=password&passenger=2'],
])('shows %s without a password', (address, shown) => {
  expect(withoutSecrets(address)).toBe(shown);
});
