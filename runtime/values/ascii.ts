export const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);
