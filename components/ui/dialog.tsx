'use client';

import clsx from 'clsx';
import { X } from 'lucide-react';
import { createContext, use, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import { createPortal } from 'react-dom';
import { Button } from './button';
import { Failure } from './states';
import { toast } from './toast';
import { useTask, type Task } from './use-task';

export interface Closable {
  onClose: () => void;
}

interface ModalProps extends Closable {
  label: string;
  className: string;
  /** Whether a click outside closes it. A form's input is worth more than that convenience. */
  dismissible?: boolean;
  children: ReactNode;
}

/** Open for as long as it is mounted. The browser traps focus, and returns it afterwards. */
export function Modal({ label, className, dismissible, onClose, children }: ModalProps): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog
      ?.querySelector<HTMLElement>(':is(input, textarea, select):enabled:not([data-skip-focus])')
      ?.focus();
    return () => {
      dialog?.close();
      // With its opener gone, or none, the next Tab would start again from the sidebar.
      if (document.activeElement === document.body || dialog?.contains(document.activeElement))
        document.querySelector('main')?.focus({ preventScroll: true });
    };
  }, []);
  return createPortal(
    <dialog
      ref={element}
      aria-label={label}
      className={clsx('backdrop:bg-scrim', className)}
      onCancel={(event) => {
        // A dismissed file picker sends the same event.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        onClose();
      }}
      onClick={(event) => dismissible && event.target === event.currentTarget && onClose()}
    >
      {children}
    </dialog>,
    document.body,
  );
}

export interface DialogProps extends Closable {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
}

/** What every dialog inside it shows across its top. */
export const DialogBanner = createContext<ReactNode>(null);

function Frame({ title, description, wide, onClose, children }: DialogProps): ReactNode {
  return (
    <Modal
      label={title}
      onClose={onClose}
      className={clsx(
        'overlay mx-auto mt-[8dvh] max-h-[86dvh] max-w-[calc(100vw-1rem)] flex-col open:flex',
        wide ? 'w-2xl' : 'w-lg',
      )}
    >
      {use(DialogBanner)}
      <div className="flex items-start justify-between gap-4 px-5 pt-4">
        <div className="min-w-0 wrap-anywhere">
          <h2 className="text-heading font-semibold">{title}</h2>
          {description && <p className="mt-0.5 text-muted">{description}</p>}
        </div>
        <Button small variant="ghost" icon={X} label="Close" onClick={onClose} />
      </div>
      {children}
    </Modal>
  );
}

const BODY = 'flex flex-col gap-4 overflow-y-auto px-5 py-4 *:shrink-0';

export function Dialog({ children, ...frame }: DialogProps): ReactNode {
  return (
    <Frame {...frame}>
      <div className={BODY}>{children}</div>
    </Frame>
  );
}

export interface FormDialogProps extends DialogProps {
  /** The words on the button, which state the act. */
  submit: string;
  danger?: boolean;
  /** Why the form can't be submitted yet. */
  refusal?: string | false | null;
  /** For a first step, such as a test, after which the form goes on. */
  staysOpen?: boolean;
  /** Another button, after which the form goes on too. */
  secondary?: { label: string; run: Task };
  /** A second way to submit. */
  alternative?: { label: string; onSubmit: () => Promise<unknown> };
  /** The dialog closes when this resolves. When it rejects, the input stays and the reason is shown. */
  onSubmit: () => Promise<unknown>;
}

export function FormDialog({
  submit,
  danger,
  refusal,
  staysOpen,
  secondary,
  alternative,
  onSubmit,
  children,
  ...frame
}: FormDialogProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const submission = useTask((error) => {
    // Closing the dialog does not stop the call, whose failure must still be seen.
    if (!form.current) toast(`${frame.title}: ${error.message}`, { tone: 'critical' });
  });
  return (
    <Frame {...frame}>
      <form
        ref={form}
        className="flex min-h-0 flex-col"
        // The Enter that opened the dialog, held a moment too long, must not also confirm it.
        onKeyDown={(event) => {
          if (event.key === 'Enter' && event.repeat && !(event.target instanceof HTMLTextAreaElement))
            event.preventDefault();
        }}
        onSubmit={(event) => {
          event.preventDefault();
          // React would pass it on to a form around whatever opened the dialog.
          event.stopPropagation();
          if (!refusal) submission.run(onSubmit, staysOpen ? undefined : frame.onClose);
        }}
      >
        <div className={BODY}>{children}</div>
        <div className="flex flex-col gap-3 border-t bg-page px-5 py-3">
          {submission.error && <Failure error={submission.error} />}
          <div className="flex flex-wrap items-center justify-end gap-2">
            <p className="mr-auto text-label text-muted">{refusal}</p>
            <Button refusal={submission.pending && 'It has been sent.'} onClick={frame.onClose}>
              Cancel
            </Button>
            {secondary && (
              <Button
                refusal={submission.pending && 'It has been sent.'}
                onClick={() => submission.run(secondary.run)}
              >
                {secondary.label}
              </Button>
            )}
            {alternative && (
              <Button
                refusal={refusal || (submission.pending && 'It has been sent.')}
                onClick={() => submission.run(alternative.onSubmit, frame.onClose)}
              >
                {alternative.label}
              </Button>
            )}
            <Button
              type="submit"
              variant={danger ? 'danger' : 'primary'}
              pending={submission.pending}
              refusal={refusal}
            >
              {submit}
            </Button>
          </div>
        </div>
      </form>
    </Frame>
  );
}

type RenderDialog = (props: Closable) => ReactNode;

/** A slot for one dialog at a time: render the first item, and call the second to fill it. */
export function useDialog(): [dialog: ReactNode, open: (render: RenderDialog) => void] {
  const [shown, setShown] = useState<{ render: RenderDialog }>();
  return [shown?.render({ onClose: () => setShown(undefined) }), (render) => setShown({ render })];
}
