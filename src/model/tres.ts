// The indices of the four TRES that every cluster tracks, in any array of TRES amounts.

export const CPU = 0;
export const MEM = 1;
export const NODE = 2;
export const BILLING = 3;
