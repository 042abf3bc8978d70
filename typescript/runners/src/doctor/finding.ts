export interface Finding {
  subject: string;
  says: string;
  /** Set if something is wrong. */
  cure?: string;
  /** For a fault that your own checks can live with. */
  isWarning?: boolean;
}
